// The page in headless Chromium. One process runs all of it, so that the browser starts once.

import "./results.js";
import "./text.js";
import "./playing.js";
import "./keeping.js";
