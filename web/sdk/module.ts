import wasmBytes from "worldhold.wasm";

let compiled: Promise<WebAssembly.Module> | undefined;

export const compiledModule = () => (compiled ??= WebAssembly.compile(wasmBytes));
