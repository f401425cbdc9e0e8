import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';

const page = readFileSync(new URL('../frontend/dist/index.html', import.meta.url));

createServer((request, response) => {
  const found = request.url.split('?')[0] === '/';
  response.writeHead(found ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' });
  response.end(found ? page : 'Not found');
}).listen(process.env.PORT ?? 3000, process.env.HOST);
