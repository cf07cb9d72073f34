/** Settings as they arrive from shells, env files and MCP hosts. */

export function unquote(setting: string): string {
  return setting.trim().replace(/^(["'])(.*)\1$/s, "$2").trim();
}

export function isPlaceholder(setting: string): boolean {
  return /^(<.*>|\$\{.*\}|\$?\{\{.*\}\})$/s.test(setting);
}
