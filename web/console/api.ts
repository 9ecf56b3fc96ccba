export type Query = Record<string, string>;

const TOKEN_KEY = "worldhold-console-token";

/** The token has been refused. */
export class SignedOut extends Error {}

export function keepToken(token: string): void {
  sessionStorage.setItem(TOKEN_KEY, token);
}

export async function request(method: string, path: string, query: Query = {}): Promise<Response> {
  const response = await fetch(`admin/${path}?${new URLSearchParams(query).toString()}`, {
    method,
    headers: { Authorization: `Bearer ${sessionStorage.getItem(TOKEN_KEY) ?? ""}` },
  });
  if (response.status === 401) throw new SignedOut();
  if (response.ok) return response;
  const refusal = (await response.json().catch(() => ({}))) as { error?: string };
  throw new Error(refusal.error ?? `the server answered ${response.status}`);
}

export async function call<Answer>(method: string, path: string, query: Query = {}): Promise<Answer> {
  return (await (await request(method, path, query)).json()) as Answer;
}
