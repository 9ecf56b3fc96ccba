export interface TransferReports {
  /** `offset` is -1 where the response names none. */
  reply(status: number, offset: number, retryAfterSeconds: number): void;
  data(bytes: Uint8Array): void;
  /** Empty when the response was whole. */
  end(failure: string): void;
}

function retryAfterIn({ headers }: Response): number {
  const value = headers.get("Retry-After") ?? "0";
  const seconds = /^\d+$/.test(value) ? Number(value) : (Date.parse(value) - Date.now()) / 1000;
  return Math.min(Math.max(Math.ceil(seconds) || 0, 0), 2 ** 31);
}

/** One GET, of a range or, with a size of 0, of a whole file. The fetcher ignores what is reported after an abort. */
export async function transfer(
  url: string,
  offset: number,
  size: number,
  signal: AbortSignal,
  reports: TransferReports,
) {
  try {
    // The browser's own cache would keep a second copy, and makes requests for one file wait for each other.
    const range = { headers: { Range: `bytes=${offset}-${offset + size - 1}` }, cache: "no-store" as const };
    const response = await fetch(url, { signal, ...(size > 0 ? range : { cache: "no-cache" }) });
    const start = /^bytes (\d+)-/.exec(response.headers.get("Content-Range") ?? "")?.[1];
    reports.reply(response.status, Number(start ?? -1), retryAfterIn(response));
    const reader = response.body?.getReader();
    for (let part = await reader?.read(); part && !part.done; part = await reader?.read()) reports.data(part.value);
    reports.end("");
  } catch (error) {
    reports.end(String(error));
  }
}
