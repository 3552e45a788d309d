// What the type checker cannot see: engine.js, a worker's globals, and the newest streams.

declare function startEngine(options: {
  instantiateWasm(
    imports: WebAssembly.Imports,
    receive: (instance: WebAssembly.Instance) => void,
  ): WebAssembly.Exports;
  stdin(): number | null;
  stdout(byte: number): void;
  stderr(byte: number): void;
}): Promise<{
  FS: { writeFile(name: string, text: string): void };
  callMain(words: string[]): number;
}>;

declare function importScripts(path: string): void;

declare const CompressionStream: new (format: string) => TransformStream;
declare const DecompressionStream: new (format: string) => TransformStream;
