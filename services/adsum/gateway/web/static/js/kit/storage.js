// Small things remembered on this device. A frame in an LMS may have no storage, and forgets.

export function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(`adsum.${name}`));
  } catch {
    return null;
  }
}

export function remember(name, value) {
  try {
    if (value == null) localStorage.removeItem(`adsum.${name}`);
    else localStorage.setItem(`adsum.${name}`, JSON.stringify(value));
  } catch {
    // Nothing depends on it.
  }
}
