import { useState } from 'react';
import { createRoot } from 'react-dom/client';
import { List } from './List.jsx';

function Start() {
  const [isBlank, setBlank] = useState(false);
  function open(event) {
    event.preventDefault();
    const list = new FormData(event.target).get('list').trim();
    if (list) location.search = new URLSearchParams({ list });
    else setBlank(true);
  }
  return (
    <form onSubmit={open}>
      <h1>Shared lists</h1>
      <label>List name <input name="list" maxLength={100} /></label>
      <button>Open list</button>
      {isBlank && <p role="alert">Enter a list name.</p>}
    </form>
  );
}

const name = new URLSearchParams(location.search).get('list');
createRoot(document.getElementById('root')).render(name ? <List name={name} /> : <Start />);
