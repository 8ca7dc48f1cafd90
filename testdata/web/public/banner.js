// Served as it is, with no source map.

/** @param {number} opens */
window.banner = function (opens) {
  const closes = opens + 8;
  return `Open from ${opens} to ${closes}`; // PLAIN
};
