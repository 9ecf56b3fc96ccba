/** The build puts the module's bytes into the bundle, so that no bundler or server has to be told of a second file. */
declare module "worldhold.wasm" {
  const bytes: Uint8Array;
  export default bytes;
}
