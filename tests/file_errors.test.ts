import assert from "node:assert/strict";
import { explainFileError } from "../lib/support/file_errors.ts";

Deno.test("a failed write gets the hint for its cause, and only a full disk is called full", () => {
  const causes = [
    ["No space left on device (os error 28)", "ENOSPC", /is full/],
    ["Disk quota exceeded (os error 122)", undefined, /is full/],
    ["Read-only file system (os error 30): open 'd'", "EROFS", /as writable/],
    ["No locks available (os error 37)", undefined, /no locks/],
    ["Operation not supported (os error 95)", "ENOTSUP", /no locks/],
    ["Function not implemented (os error 38)", undefined, /no locks/],
    ["Device or resource busy (os error 16): rename 'd.tmp' -> 'd'", "EBUSY", /Mount its folder/],
    ["The process cannot access the file because it is being used by another process.", "EBUSY", /Close/],
    ["Input/output error (os error 5): open 'no locks'", "EIO", /Check the path/],
  ];
  for (const [message, code, says] of causes) {
    const file = { path: "d", label: "d", access: "write" };
    const { hint } = explainFileError(Object.assign(new Error(message), { code }), "write", file);
    assert.match(hint, says);
    assert.equal(/full/.test(hint), /space|quota/.test(message), hint);
  }
});

Deno.test("a file on a Windows share is not blamed on a flag that would not help", () => {
  const file = { path: "\\\\server\\share\\d", label: "d", access: "read" };
  const { message, hint } = explainFileError(new Error('Requires all access to "d"'), "read", file);
  assert.match(message, /network share/);
  assert.doesNotMatch(hint, /--allow/);
});
