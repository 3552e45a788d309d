// What the type checker cannot see: Emscripten's engine.js, and streams newer than its library.

declare function startEngine(options: {
  instantiateWasm(
    imports: WebAssembly.Imports,
    receive: (instance: WebAssembly.Instance) => void,
  ): WebAssembly.Exports;
  stdin(): number | null;
  print(line: string): void;
  printErr(line: string): void;
}): Promise<{
  FS: { writeFile(name: string, text: string): void };
  callMain(words: string[]): number;
}>;

declare const CompressionStream: new (format: string) => TransformStream;
declare const DecompressionStream: new (format: string) => TransformStream;
