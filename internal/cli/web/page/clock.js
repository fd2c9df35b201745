// A browser slows the timers of a tab that is out of sight to one a minute, but not a worker's.
// That is the tab whose title must say that the user is needed.
onmessage = ({ data: milliseconds }) => setTimeout(() => postMessage(null), milliseconds);
