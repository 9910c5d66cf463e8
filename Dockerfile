# The image of the admission webhook; see docs/webhook.md. The tests do not build it.

FROM rust:1.95-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /src
COPY . .
RUN cargo build --locked --release -p podfit

FROM debian:bookworm-slim
COPY --from=build /src/target/release/podfit /usr/local/bin/podfit
USER 65532:65532
ENTRYPOINT ["podfit"]
