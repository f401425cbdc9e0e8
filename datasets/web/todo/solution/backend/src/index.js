import { fileURLToPath } from 'node:url';
import express from 'express';

const pages = fileURLToPath(new URL('../../frontend/dist', import.meta.url));
const lists = new Map();
let lastId = 0;

function checked(text, others) {
  const clean = String(text ?? '').trim();
  if (!clean) throw new RangeError('Enter an item.');
  if (others.some((item) => item.text.toLowerCase() === clean.toLowerCase())) {
    throw new RangeError('That item is already on the list.');
  }
  return clean;
}

/** A route that maps a list's items to its new items, and answers with those. */
const change = (next) => (request, response) => {
  const name = request.params.name.toLowerCase();
  try {
    lists.set(name, next(lists.get(name) ?? [], request.body ?? {}, Number(request.params.id)));
    response.json({ items: lists.get(name) });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    response.status(400).json({ error: error.message });
  }
};

function edit(items, { text, done }, id) {
  const others = items.filter((item) => item.id !== id);
  const changes = text === undefined ? { done: Boolean(done) } : { text: checked(text, others) };
  return items.map((item) => (item.id === id ? { ...item, ...changes } : item));
}

express()
  .use(express.json())
  .get('/api/lists/:name', change((items) => items))
  .post('/api/lists/:name', change((items, { text }) => [...items, { id: ++lastId, text: checked(text, items), done: false }]))
  .delete('/api/lists/:name/done', change((items) => items.filter((item) => !item.done)))
  .patch('/api/lists/:name/:id', change(edit))
  .delete('/api/lists/:name/:id', change((items, _, id) => items.filter((item) => id !== item.id)))
  .use(express.static(pages))
  .listen(process.env.PORT ?? 3000, process.env.HOST);
