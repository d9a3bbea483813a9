// The page's place, kept in the URL's fragment, as in #sentence=2&step=14&fit=1&theme=dark.

let place;
let pendingWrite;

function readPlace() {
  place = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  clearTimeout(pendingWrite);
  return place;
}

// A change to null takes its name out. It waits for a pause, since browsers refuse a page that
// changes its address too often.
function keepPlace(changes) {
  Object.assign(place, changes);
  clearTimeout(pendingWrite);
  pendingWrite = setTimeout(() => {
    const address = new URL(location.href);
    const kept = Object.entries(place).filter(([, value]) => value !== null);
    address.hash = new URLSearchParams(kept);
    history.replaceState(null, "", address);
  }, 100);
}
