import { useEffect, useState } from 'react';
import { api } from './api.js';
import { Form } from './Form.jsx';
import { go } from './navigation.js';

const CREDENTIALS = { email: 'Email', password: 'Password' };

const enter = (path) => async (values) => {
  const reply = await api('POST', path, values);
  if (!reply.error) go('/');
  return reply;
};

export const Register = () => <Form fields={{ name: 'Name', ...CREDENTIALS }} button="Create account" send={enter('/users')} />;
export const SignIn = () => <Form fields={CREDENTIALS} button="Sign in" send={enter('/session')} />;

export function Rooms({ rooms }) {
  const [least, setLeast] = useState(0);
  const fitting = rooms.filter((room) => room.seats >= least);
  return (
    <>
      <Form fields={{ seats: 'Minimum seats' }} button="Search" send={({ seats }) => setLeast(Number(seats) || 0)} />
      {fitting.length === 0 && <p>No room is that large.</p>}
      <ul aria-label="Rooms">
        {fitting.map(({ name, seats }) => <li key={name}><a href={`/rooms/${name}`}>{name}</a> {seats} seats</li>)}
      </ul>
    </>
  );
}

export function Room({ name, member }) {
  async function book(values) {
    const { error, summary } = await api('POST', '/bookings', { ...values, room: name });
    return error ? { error } : { notice: `Booked ${summary}.` };
  }
  if (!member) return <p>Sign in to book this room.</p>;
  return <Form fields={{ date: 'Date', from: 'From', to: 'To', people: 'People' }} button="Book" send={book} />;
}

export function Bookings() {
  const [{ bookings, error }, setReply] = useState({});
  const load = () => api('GET', '/bookings').then(setReply);
  useEffect(() => void load(), []);
  if (!bookings) return <p>{error}</p>;
  if (bookings.length === 0) return <p>You have no bookings.</p>;
  return (
    <ul aria-label="Bookings">
      {bookings.map(({ id, summary }) => (
        <li key={id}>{summary} <button onClick={() => api('DELETE', `/bookings/${id}`).then(load)}>Cancel</button></li>
      ))}
    </ul>
  );
}
