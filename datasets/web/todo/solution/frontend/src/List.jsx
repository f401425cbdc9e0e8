import { useEffect, useState } from 'react';

const FILTERS = { All: () => true, Active: (item) => !item.done, Done: (item) => item.done };

function Item({ item, send }) {
  const [draft, setDraft] = useState(null);
  const path = `/${item.id}`;
  async function save(event) {
    event.preventDefault();
    if (await send('PATCH', path, { text: draft })) setDraft(null);
  }
  if (draft !== null) {
    return (
      <form onSubmit={save}>
        <label>Item text <input value={draft} onChange={(event) => setDraft(event.target.value)} /></label>
        <button>Save</button>
        <button type="button" onClick={() => setDraft(null)}>Cancel</button>
      </form>
    );
  }
  return (
    <>
      <label>
        <input type="checkbox" checked={item.done} onChange={() => send('PATCH', path, { done: !item.done })} />
        {item.text}
      </label>
      <button onClick={() => setDraft(item.text)}>Edit</button>
      <button onClick={() => send('DELETE', path)}>Delete</button>
    </>
  );
}

export function List({ name }) {
  const [items, setItems] = useState(null);
  const [error, setError] = useState('');
  const [text, setText] = useState('');
  const [filter, setFilter] = useState('All');

  async function send(method, path, body) {
    const options = { method, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
    const reply = await (await fetch(`/api/lists/${encodeURIComponent(name)}${path}`, options)).json();
    setError(reply.error ?? '');
    if (reply.items) setItems(reply.items);
    return !reply.error;
  }
  async function add(event) {
    event.preventDefault();
    if (await send('POST', '', { text })) setText('');
  }
  useEffect(() => void send('GET', ''), []);

  if (!items) return null;
  const left = items.filter((item) => !item.done).length;
  return (
    <main>
      <h1>{name}</h1>
      <form onSubmit={add}>
        <label>New item <input value={text} onChange={(event) => setText(event.target.value)} /></label>
        <button>Add</button>
      </form>
      {error && <p role="alert">{error}</p>}
      {items.length === 0 && <p>Nothing to do yet.</p>}
      <ul aria-label="Items">
        {items.filter(FILTERS[filter]).map((item) => <li key={item.id}><Item item={item} send={send} /></li>)}
      </ul>
      <p data-testid="remaining">{left} {left === 1 ? 'item' : 'items'} left</p>
      {Object.keys(FILTERS).map((choice) => (
        <button key={choice} aria-pressed={choice === filter} onClick={() => setFilter(choice)}>{choice}</button>
      ))}
      <button onClick={() => send('DELETE', '/done')}>Clear done</button>
    </main>
  );
}
