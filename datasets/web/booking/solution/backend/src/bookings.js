import { Router } from 'express';
import { memberOf } from './accounts.js';
import { query } from './database.js';
import { demand } from './refusal.js';

// One statement, so that two requests at once cannot both find the time free.
const BOOK = `
  INSERT INTO bookings SELECT NULL, $user, $room, $date, $start, $finish, $people
  WHERE NOT EXISTS (SELECT 1 FROM bookings WHERE room = $room AND date = $date AND start < $finish AND finish > $start)
  RETURNING *`;

const isDate = (text) => /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text);
const isWithin = (number, least, most) => Number.isInteger(number) && number >= least && number <= most;
const shown = ({ id, room, date, start, finish }) => ({ id, summary: `${room} on ${date} from ${start}:00 to ${finish}:00` });

export const bookings = Router()
  .use(async (request, _, next) => {
    request.member = await memberOf(request);
    demand(request.member, 'Sign in first.');
    next();
  })
  .get('/', async ({ member }, response) => {
    const rows = await query('SELECT * FROM bookings WHERE user = ? ORDER BY date, start', member.id);
    response.json({ bookings: rows.map(shown) });
  })
  .post('/', async ({ member, body = {} }, response) => {
    const [room] = await query('SELECT * FROM rooms WHERE name = ?', String(body.room));
    const [$start, $finish, $people] = [body.from, body.to, body.people].map(Number);
    const $date = String(body.date).trim();
    demand(room, 'There is no such room.');
    demand(isDate($date), 'Enter a real date.');
    demand(isWithin($start, 8, 18) && isWithin($finish, 8, 18), 'Choose whole hours from 8 to 18.');
    demand($finish > $start, 'The end must be after the start.');
    demand(isWithin($people, 1, room.seats), `This room is for 1 to ${room.seats} people.`);
    const [booking] = await query(BOOK, { $user: member.id, $room: room.name, $date, $start, $finish, $people });
    demand(booking, 'That time is taken.');
    response.json(shown(booking));
  })
  .delete('/:id', async ({ member, params }, response) => {
    await query('DELETE FROM bookings WHERE id = ? AND user = ?', params.id, member.id);
    response.json({});
  });
