import { createRoot } from 'react-dom/client';
import { api } from './api.js';
import { go, onEachPage } from './navigation.js';
import { Bookings, Register, Room, Rooms, SignIn } from './pages.jsx';

function Menu({ member }) {
  const signOut = () => api('DELETE', '/session').then(() => go('/'));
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

const root = createRoot(document.getElementById('root'));

onEachPage(async () => {
  const [{ member }, { rooms }] = await Promise.all([api('GET', '/session'), api('GET', '/rooms')]);
  const pages = {
    '/': ['Meeting rooms', <Rooms rooms={rooms} />],
    '/register': ['Register', <Register />],
    '/sign-in': ['Sign in', <SignIn />],
    '/bookings': ['My bookings', <Bookings />],
    ...Object.fromEntries(rooms.map(({ name }) => [`/rooms/${name}`, [name, <Room name={name} member={member} />]])),
  };
  const [title, page] = pages[location.pathname] ?? ['No such page'];
  root.render(
    <>
      <Menu member={member} />
      <main key={location.pathname}><h1>{title}</h1>{page}</main>
    </>,
  );
});
