/** A refusal comes back as `{ error }`. */
export async function api(method, path, body) {
  const options = { method, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  return (await fetch(`/api${path}`, options)).json();
}
