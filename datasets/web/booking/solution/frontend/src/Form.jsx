import { useState } from 'react';

/** `fields` maps names to labels. `send` gets the values, and may answer with an error or a notice. */
export function Form({ fields, button, send }) {
  const [outcome, setOutcome] = useState({});
  async function submit(event) {
    event.preventDefault();
    setOutcome((await send(Object.fromEntries(new FormData(event.target)))) ?? {});
  }
  return (
    <form onSubmit={submit}>
      {Object.entries(fields).map(([name, label]) => (
        <p key={name}>
          <label>{label} <input name={name} type={name === 'password' ? 'password' : 'text'} /></label>
        </p>
      ))}
      <button>{button}</button>
      {outcome.error && <p role="alert">{outcome.error}</p>}
      {outcome.notice && <p role="status">{outcome.notice}</p>}
    </form>
  );
}
