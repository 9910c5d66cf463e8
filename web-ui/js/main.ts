import start from "page-bindings";

start({ module_or_path: new URL("page.wasm", import.meta.url) }).catch((error: unknown) => {
  document.getElementById("loading")?.replaceChildren(`podfit could not start: ${String(error)}`);
});
