// The state of the store, which this page and other processes may change.

import { get, request } from "./api.js";
import { signal } from "./signal.js";

export const store = {
  status: null, // as /api/status gives it
  written: signal(),

  get isReady() {
    return this.status.state === "ready";
  },
  get isWritable() {
    return !this.status.read_only;
  },

  async check() {
    const earlier = this.status;
    this.status = await get("api/status");
    if (earlier && earlier.generation !== this.status.generation) await this.written.send();
  },

  // Change the store, and wait until the page shows the change.
  async write(method, path, body) {
    const result = await request(method, path, body);
    await this.check();
    return result;
  },
};
