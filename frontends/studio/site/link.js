// A link carries the studio's state after its '#', which a browser never sends to a server.

/** @typedef {{script: string, view: string, settings: [string, string][]}} State */

/** @param {BlobPart} data @param {TransformStream} transform */
function piped(data, transform) {
  const { body } = new Response(new Blob([data]));
  return new Response(body && body.pipeThrough(transform));
}

/** @param {string} text */
async function pack(text) {
  const bytes = new Uint8Array(await piped(text, new CompressionStream('deflate')).arrayBuffer());
  const base64 = btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join(''));
  return base64.replace(/\+/g, '-').replace(/\//g, '_').replace(/=/g, '');
}

/** @param {string} packed */
function unpack(packed) {
  const binary = atob(packed.replace(/-/g, '+').replace(/_/g, '/'));
  const bytes = Uint8Array.from(binary, character => character.charCodeAt(0));
  return piped(bytes, new DecompressionStream('deflate')).text();
}

/**
 * The script goes last, so that its checksum shows a link that was cut short.
 * @param {State} state
 */
export async function toHash({ script, view, settings }) {
  const parts = settings.map(([name, value]) => [`set.${name}`, value]);
  return `#${new URLSearchParams([['view', view], ...parts, ['script', await pack(script)]])}`;
}

/**
 * Throws if the link is damaged.
 * @param {string} hash
 * @returns {Promise<State>}
 */
export async function fromHash(hash) {
  const parts = new URLSearchParams(hash.slice(1));
  const settings = [...parts].filter(([key]) => key.startsWith('set.'));
  return {
    script: await unpack(parts.get('script') || ''),
    view: parts.get('view') || '',
    settings: settings.map(([key, value]) => [key.slice('set.'.length), value]),
  };
}
