import { fileURLToPath } from 'node:url';
import express from 'express';
import { accounts } from './accounts.js';
import { bookings } from './bookings.js';
import { query } from './database.js';
import { Refusal } from './refusal.js';

const root = fileURLToPath(new URL('../../frontend/dist', import.meta.url));

express()
  .use(express.json())
  .use('/api', accounts)
  .use('/api/bookings', bookings)
  .get('/api/rooms', async (_, response) => response.json({ rooms: await query('SELECT * FROM rooms ORDER BY name') }))
  .use(express.static(root))
  .get('/{*page}', (_, response) => response.sendFile('index.html', { root }))
  .use((error, _, response, next) => (error instanceof Refusal ? response.status(400).json({ error: error.message }) : next(error)))
  .listen(process.env.PORT ?? 3000, process.env.HOST);
