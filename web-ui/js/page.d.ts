/** The bindings that wasm-bindgen writes for the Yew app. scripts/build-site.sh points esbuild at them. */
declare module "page-bindings" {
  export default function start(options: { module_or_path: URL }): Promise<unknown>;
}
