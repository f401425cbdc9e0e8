import { createRoot } from 'react-dom/client';
import { api } from './api.js';
import { Bookings, Register, Room, Rooms, SignIn } from './pages.jsx';

function Menu({ member }) {
  const signOut = () => api('DELETE', '/session').then(() => location.assign('/'));
  return (
    <nav>
      <a href="/">Rooms</a>
      {member ? (
        <>
          <a href="/bookings">My bookings</a>
          <span>Signed in as {member.name}</span>
          <button onClick={signOut}>Sign out</button>
        </>
      ) : (
        <>
          <a href="/register">Register</a>
          <a href="/sign-in">Sign in</a>
        </>
      )}
    </nav>
  );
}

Promise.all([api('GET', '/session'), api('GET', '/rooms')]).then(([{ member }, { rooms }]) => {
  const pages = {
    '/': ['Meeting rooms', <Rooms rooms={rooms} />],
    '/register': ['Register', <Register />],
    '/sign-in': ['Sign in', <SignIn />],
    '/bookings': ['My bookings', <Bookings />],
    ...Object.fromEntries(rooms.map(({ name }) => [`/rooms/${name}`, [name, <Room name={name} member={member} />]])),
  };
  const [title, page] = pages[location.pathname] ?? ['No such page'];
  createRoot(document.getElementById('root')).render(
    <>
      <Menu member={member} />
      <main><h1>{title}</h1>{page}</main>
    </>,
  );
});
