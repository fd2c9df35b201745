// Questions to termbridge watch (see api.go). Nothing else travels that way.

// A server that is suspended, or behind a stalled tunnel, keeps the connection open and says nothing.
const patience = 6000;
const token = new URLSearchParams(location.search).get("token");

export class Expired extends Error {}

export async function request(path, parameters, signal = AbortSignal.timeout(patience)) {
  const response = await fetch(`${path}?${new URLSearchParams({ token, ...parameters })}`, { signal });
  if (response.status === 403) throw new Expired();
  return response;
}

export async function ask(path, parameters) {
  return (await request(path, parameters)).json();
}
