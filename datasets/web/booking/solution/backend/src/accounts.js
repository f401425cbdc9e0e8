import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';
import { Router } from 'express';
import { query } from './database.js';
import { demand } from './refusal.js';

const hashOf = (password, salt) => promisify(scrypt)(password, salt, 32);
const tokenOf = (request) => /(?:^|; )session=(\w+)/.exec(request.headers.cookie ?? '')?.[1] ?? '';
const fieldsOf = ({ body: { name = '', email = '', password = '' } = {} }) => ({
  name: String(name).trim(),
  email: String(email).trim().toLowerCase(),
  password: String(password),
});

export async function memberOf(request) {
  const [user] = await query('SELECT id, name FROM users JOIN sessions ON user = id WHERE token = ?', tokenOf(request));
  return user ?? null;
}

async function startSession(response, user) {
  const token = randomBytes(24).toString('hex');
  await query('INSERT INTO sessions VALUES (?, ?)', token, user.id);
  response.cookie('session', token, { httpOnly: true, sameSite: 'lax' }).json({});
}

export const accounts = Router()
  .post('/users', async (request, response) => {
    const { name, email, password } = fieldsOf(request);
    demand(name, 'Enter your name.');
    demand(/.@./.test(email), 'Enter a valid email.');
    demand(password.length >= 8, 'Use at least 8 characters.');
    const salt = randomBytes(16);
    const values = [name, email, salt, await hashOf(password, salt)];
    const [user] = await query('INSERT OR IGNORE INTO users VALUES (NULL, ?, ?, ?, ?) RETURNING id', values);
    demand(user, 'That email is already registered.');
    await startSession(response, user);
  })
  .get('/session', async (request, response) => response.json({ member: await memberOf(request) }))
  .post('/session', async (request, response) => {
    const { email, password } = fieldsOf(request);
    const [user] = await query('SELECT * FROM users WHERE email = ?', email);
    demand(user && timingSafeEqual(user.hash, await hashOf(password, user.salt)), 'Wrong email or password.');
    await startSession(response, user);
  })
  .delete('/session', async (request, response) => {
    await query('DELETE FROM sessions WHERE token = ?', tokenOf(request));
    response.json({});
  });
