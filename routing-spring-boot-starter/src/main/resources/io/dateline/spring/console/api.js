// The endpoint is the console's parent path, whatever the context path, port and base path are.
const ENDPOINT = new URL('..', import.meta.url).pathname.slice(0, -1);
const PATIENCE_MILLIS = 30_000;
/** Servers refuse a request whose address and headers have more than about 8,000 characters. */
const LONGEST_QUERY = 5000;
/** By these Spring Security knows a script's request, and does not send the user to it after the next sign-in. */
const HEADERS = {Accept: 'application/json', 'X-Requested-With': 'XMLHttpRequest'};

export class RequestError extends Error {
  /**
   * @param {string} message
   * @param {'refused' | 'unanswered' | 'signed out'} kind an unanswered change may still have been made
   */
  constructor(message, kind) {
    super(message);
    this.kind = kind;
  }
}

/** @typedef {Record<string, string | number | boolean>} Arguments */

/**
 * @param {string[]} path empty for the overview, or the tables and an operation
 * @param {Arguments} [parameters]
 */
export async function get(path, parameters = {}) {
  const query = queryOf(parameters);
  if (query.length > LONGEST_QUERY) {
    throw new RequestError('The list is too long for a read-only console. Give fewer accounts at a time.', 'refused');
  }
  return bodyOf(await send(address(path) + (query && `?${query}`)));
}

/**
 * Asks with a POST what does not fit in an address, where the endpoint takes one.
 * @param {string[]} path
 * @param {Arguments} parameters must not make the POST a change
 * @param {boolean} writable
 */
export function query(path, parameters, writable) {
  return writable && queryOf(parameters).length > LONGEST_QUERY ? post(path, parameters) : get(path, parameters);
}

/**
 * @param {string[]} path
 * @param {Arguments} parameters
 */
export async function post(path, parameters) {
  const [header, token] = await csrfToken();
  /** @param {string | undefined} value */
  const attempt = value =>
    send(
      address(path),
      {'Content-Type': 'application/json', ...(value && {[header]: value})},
      JSON.stringify(parameters),
    );
  const response = await attempt(token);
  // An application that is set up for single-page clients wants its cookie's value, not the masked token.
  const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]+)/)?.[1];
  return bodyOf(response.status === 403 && token && cookie ? await attempt(cookie) : response);
}

/** @param {string[]} path */
const address = path => [ENDPOINT, ...path.map(encodeURIComponent)].join('/');

/** @param {Arguments} parameters */
const queryOf = parameters =>
  String(new URLSearchParams(Object.entries(parameters).map(([name, value]) => [name, String(value)])));

async function csrfToken() {
  const response = await send('csrf.txt');
  if (!response.ok) throw errorOf(response);
  return (await response.text()).split('\n');
}

/**
 * @param {string} url
 * @param {Record<string, string>} [headers]
 * @param {string} [body]
 */
async function send(url, headers, body) {
  try {
    return await fetch(url, {
      method: body ? 'POST' : 'GET',
      headers: {...HEADERS, ...headers},
      body,
      cache: 'no-store',
      redirect: 'manual',
      signal: AbortSignal.timeout(PATIENCE_MILLIS),
    });
  } catch {
    throw new RequestError('The application did not answer.', 'unanswered');
  }
}

/**
 * @param {Response} response
 * @returns {Promise<any>}
 */
async function bodyOf(response) {
  const body = response.headers.get('Content-Type')?.includes('json') ? await response.json() : null;
  if (response.ok && body) return body;
  // Boot's own error body has a status, and its "error" says no more than that.
  throw errorOf(response, body?.status ? undefined : body?.error);
}

/**
 * @param {Response} response
 * @param {string} [explanation]
 */
function errorOf({status, type}, explanation) {
  if (status === 401 || type === 'opaqueredirect')
    return new RequestError('You are no longer signed in.', 'signed out');
  const bare =
    status === 403
      ? 'The application does not allow you to do this.'
      : `The application answered with status ${status}.`;
  return new RequestError(explanation ?? bare, status >= 500 ? 'unanswered' : 'refused');
}
