export interface Reader {
  /** Fills the start of `buffer`, and returns the number of bytes, or null at the end. */
  read(buffer: Uint8Array): Promise<number | null>;
}

/** Undefined if there is more than that, so a huge or endless input costs no more than the limit. */
export async function readAtMost(input: Reader, maxBytes: number): Promise<Uint8Array | undefined> {
  const chunks = [];
  const buffer = new Uint8Array(16 * 1024);
  for (let size = 0, length; (length = await input.read(buffer)) !== null;) {
    size += length;
    if (size > maxBytes) return undefined;
    chunks.push(buffer.slice(0, length));
  }
  return concatenate(chunks);
}

export function concatenate(parts: Uint8Array[]): Uint8Array {
  if (parts.length === 1) return parts[0];
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}
