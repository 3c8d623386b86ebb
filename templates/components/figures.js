// Numbers as text.

export const percent = (share) => `${(100 * share).toFixed(1)}%`;
export const fixed = (amount) => amount.toFixed(2).replace("-0.00", "0.00").replace("-", "−");
export const signed = (amount) => fixed(amount).replace(/^\d/, "+$&");
export const counted = (n, noun, ending = "s") => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : ending}`;

// A probability, which is never rounded to certainty.
export const chance = (p) => (p >= 0.995 ? ">99%" : p < 0.005 ? "<1%" : `${Math.round(100 * p)}%`);
