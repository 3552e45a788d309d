// Runs the engine's commands, away from the page. Each gets a new instance, as a process would.
/* eslint-env worker */
/* global startEngine */
'use strict';
importScripts('engine.js');

/**
 * @param {string} text
 * @returns {() => number | null} the next byte, and then null
 */
function byteReader(text) {
  const bytes = new TextEncoder().encode(text);
  let next = 0;
  return () => (next < bytes.length ? bytes[next++] : null);
}

/** Emscripten's own streams are terminals, on which the engine would draw a progress bar. */
function byteWriter() {
  /** @type {number[]} */
  const bytes = [];
  return {
    /** @param {number} byte */
    add: byte => bytes.push(byte),
    text: () => new TextDecoder().decode(Uint8Array.from(bytes)),
  };
}

/**
 * @param {WebAssembly.Module} module
 * @param {import('./job.js').Command} command
 * @returns {Promise<import('./job.js').Outcome>}
 */
async function execute(module, { words, files, input = '' }) {
  const [out, err] = [byteWriter(), byteWriter()];
  const engine = await startEngine({
    instantiateWasm(imports, receive) {
      const instance = new WebAssembly.Instance(module, imports);
      receive(instance);
      return instance.exports;
    },
    stdin: byteReader(input),
    stdout: out.add,
    stderr: err.add,
  });
  for (const [name, text] of Object.entries(files)) engine.FS.writeFile(name, text);
  const status = engine.callMain(words);
  return { status, out: out.text(), err: err.text() };
}

onmessage = async ({ data }) => {
  try {
    postMessage(await execute(data.module, data.command));
  } catch (error) {
    postMessage({ status: 3, out: '', err: `adjoin: the browser stopped the engine: ${error}` });
  }
};
