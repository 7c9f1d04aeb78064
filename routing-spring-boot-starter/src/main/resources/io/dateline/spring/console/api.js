// The endpoint is the console's parent path, whatever the context path, port and base path are.
const ENDPOINT = new URL('..', import.meta.url).pathname.slice(0, -1);
const PATIENCE_MILLIS = 30_000;

/** Takes [] for the overview, or [table, operation]. */
export async function get(path, parameters = {}) {
  const query = String(new URLSearchParams(parameters));
  return bodyOf(await send(address(path) + (query && `?${query}`)));
}

export async function post(path, parameters) {
  const attempt = token => send(address(path), {
    method: 'POST',
    headers: {'Content-Type': 'application/json', ...token},
    body: JSON.stringify(parameters),
  });
  const [header, token] = await csrfToken();
  const response = await attempt(token && {[header]: token});
  // An application that is set up for single-page clients wants its cookie's value, not the masked token.
  const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]+)/)?.[1];
  return bodyOf(response.status === 403 && token && cookie ? await attempt({[header]: cookie}) : response);
}

const address = path => [ENDPOINT, ...path.map(encodeURIComponent)].join('/');

async function csrfToken() {
  const response = await send('csrf.txt');
  if (!response.ok) throw new Error(refusal(response));
  return (await response.text()).split('\n');
}

async function send(url, options = {}) {
  try {
    return await fetch(url, {...options, cache: 'no-store', redirect: 'manual', signal: AbortSignal.timeout(PATIENCE_MILLIS)});
  } catch (cause) {
    throw Object.assign(new Error('The application did not answer.', {cause}), {unanswered: true});
  }
}

async function bodyOf(response) {
  const body = response.headers.get('Content-Type')?.includes('json') ? await response.json() : null;
  if (response.ok && body) return body;
  // Boot's own error body has a status, and its "error" says no more than that.
  const explained = body?.error && !body.status;
  throw Object.assign(new Error(explained ? body.error : refusal(response)), {unanswered: response.status >= 500});
}

function refusal({status, type}) {
  if (status === 401 || type === 'opaqueredirect') return 'You are not signed in. Reload the page to sign in.';
  return status === 403 ? 'The application does not allow you to do this.' : `The application answered with status ${status}.`;
}
