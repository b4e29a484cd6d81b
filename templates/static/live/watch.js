// A tile for each pupil who is playing live, with their hands drawn on it.
import { socketTo } from "../api.js";
import { paintHands } from "../hands.js";

const GONE_MS = 4000, RETRY_MS = 2000;
const grid = document.getElementById("grid"), nobody = document.getElementById("nobody");
const chains = JSON.parse(document.getElementById("chains").textContent), tiles = new Map();

function tileOf({ pupil, name }) {
  if (!tiles.has(pupil)) {
    const tile = grid.appendChild(document.getElementById("tile").content.firstElementChild.cloneNode(true));
    Object.assign(tile.querySelector("a"), { href: `?pupil=${pupil}`, textContent: name });
    tiles.set(pupil, tile);
  }
  return tiles.get(pupil);
}

async function show(about, jpeg) {
  const picture = await createImageBitmap(jpeg), tile = tileOf(about), canvas = tile.querySelector("canvas");
  const pen = Object.assign(canvas, { width: 2 * picture.width, height: 2 * picture.height }).getContext("2d");
  pen.drawImage(picture, 0, 0, canvas.width, canvas.height);
  picture.close();
  paintHands(pen, about.hands, chains, 2);
  const texts = { ...about, place: about.is_playing ? about.place : gettext("getting ready") };
  for (const field of tile.querySelectorAll("[data-shows]")) field.textContent = texts[field.dataset.shows] ?? "";
  nobody.hidden = true;
  clearTimeout(tile.timer);
  tile.timer = setTimeout(() => {
    tile.remove();
    tiles.delete(about.pupil);
    nobody.hidden = tiles.size > 0;
  }, GONE_MS);
}

function connect() {
  const socket = socketTo(grid.dataset.socket);
  let about;
  socket.onmessage = ({ data }) => (data instanceof Blob ? show(about, data) : about = JSON.parse(data));
  socket.onclose = ({ code, reason }) => (code >= 4000 ? nobody.textContent = reason : setTimeout(connect, RETRY_MS));
}
connect();
