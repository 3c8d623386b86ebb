// Tells listeners that something has changed. `send` waits for them all.

export function signal() {
  const listeners = [];
  return {
    listen: (listener) => void listeners.push(listener),
    send: () => Promise.all(listeners.map((listener) => listener())),
  };
}
