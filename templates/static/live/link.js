// The socket. It keeps each record until the server has saved it, and connects again when cut off.
import { socketTo } from "../api.js";

const CONGESTED_BYTES = 64e3, MOST_HELD_BYTES = 24e6;
// A backlog goes at a pace that is within the server's limits.
const BATCH_RECORDS = 30, BATCH_BYTES = 200e3, BATCH_MS = 100;
const SILENCE_MS = 8000, RETRY_MS = 1000, MOST_FIRST_TRIES = 5;
// A stalled network can deliver much at once.
const TOO_FAST = 4429;

export class Link {
  // The records that aren't saved yet: `sent` of them are on their way, and `saved` bytes came before.
  held = [];
  heldBytes = 0;
  sent = 0;
  saved = 0;
  isReady = false;
  isPlaying = false;
  isFinishing = false;
  triesLeft = MOST_FIRST_TRIES;

  constructor(address, listeners) {
    Object.assign(this, { address, listeners, timer: setInterval(() => this.tick(), BATCH_MS) });
    this.connect();
  }

  connect() {
    this.socket = socketTo(this.address);
    this.heardAt = Date.now();
    this.socket.onmessage = ({ data }) => this.hear(JSON.parse(data));
    this.socket.onclose = (event) => this.closed(event);
  }

  hear(message) {
    this.heardAt = Date.now();
    if (message.type === "ready") {
      Object.assign(this, { isReady: true, sent: 0, triesLeft: MOST_FIRST_TRIES });
      this.forget(message.saved);
      if (this.isPlaying) this.socket.send("play");
    }
    if (message.type === "saved") this.forget(message.bytes);
    this.listeners[message.type]?.(message);
  }

  closed({ code, reason }) {
    Object.assign(this.socket, { onmessage: null, onclose: null });
    Object.assign(this, { isReady: false, heardAt: Infinity });
    if (code === 1000 || (code >= 4000 && code !== TOO_FAST) || (!this.isPlaying && !--this.triesLeft)) {
      clearInterval(this.timer);
      return this.listeners.closed({ code, reason });
    }
    this.listeners.lost();
    setTimeout(() => this.connect(), RETRY_MS);
  }

  forget(saved) {
    while (this.saved < saved && this.held.length) {
      const { length } = this.held.shift();
      this.saved += length;
      this.heldBytes -= length;
      this.sent = Math.max(0, this.sent - 1);
    }
  }

  get isClear() { return this.isReady && this.socket.bufferedAmount < CONGESTED_BYTES; }

  // Sound is never dropped. A picture is, on a slow line or after a long cut.
  wantsPicture() { return this.isReady ? this.isClear : this.isPlaying && this.heldBytes < MOST_HELD_BYTES; }

  add(record) {
    if (!this.isPlaying) return this.isClear && this.socket.send(record);
    const isNext = this.sent === this.held.length;
    this.held.push(record);
    this.heldBytes += record.length;
    if (isNext && this.isClear) this.socket.send(this.held[this.sent++]);
  }

  tick() {
    // A dead line may never say that it is closed.
    if (Date.now() - this.heardAt > SILENCE_MS * (this.isReady ? 1 : 3)) {
      this.socket.close();
      return this.closed({});
    }
    if (!this.isClear) return;
    const batch = [];
    for (let bytes = 0; this.sent < this.held.length && batch.length < BATCH_RECORDS && bytes < BATCH_BYTES; this.sent++) {
      bytes += this.held[this.sent].length;
      batch.push(this.held[this.sent]);
    }
    if (batch.length) {
      const joined = new Uint8Array(batch.reduce((sum, { length }) => sum + length, 0));
      batch.reduce((at, record) => (joined.set(record, at), at + record.length), 0);
      this.socket.send(joined);
    } else if (this.isFinishing) this.socket.send("finish");
  }

  play() {
    this.isPlaying = true;
    if (this.isReady) this.socket.send("play");
  }

  finish() { this.isFinishing = true; }
}
