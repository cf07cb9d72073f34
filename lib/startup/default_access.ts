/** Gives up what Deno allows with no permission flag. Every thread calls it before it loads third-party code. */
export function dropDefaultAccess(): void {
  // Hosts such as esm.sh are allowed, and an import's URL could carry the token there.
  Deno.permissions.revokeSync({ name: "import" });
  // Both write to Deno's cache folder.
  for (const name of ["caches", "localStorage"]) Reflect.deleteProperty(globalThis, name);
}
