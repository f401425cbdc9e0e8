import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import sqlite3 from 'sqlite3';

const database = new sqlite3.Database(fileURLToPath(new URL('../database.db', import.meta.url)));

/** The rows that a statement returns. */
export const query = promisify(database.all.bind(database));

await promisify(database.exec.bind(database))(`
  CREATE TABLE IF NOT EXISTS users (id INTEGER PRIMARY KEY, name TEXT, email TEXT UNIQUE, salt BLOB, hash BLOB);
  CREATE TABLE IF NOT EXISTS sessions (token TEXT PRIMARY KEY, user INTEGER REFERENCES users);
  CREATE TABLE IF NOT EXISTS rooms (name TEXT PRIMARY KEY, seats INTEGER);
  CREATE TABLE IF NOT EXISTS bookings (
    id INTEGER PRIMARY KEY, user INTEGER REFERENCES users, room TEXT REFERENCES rooms,
    date TEXT, start INTEGER, finish INTEGER, people INTEGER
  );
  INSERT OR IGNORE INTO rooms VALUES ('Aspen', 4), ('Birch', 8), ('Cedar', 20);
`);
