"""One transcript for a game, a scenario and a log. `page/assets/chat.js` draws it on the page."""
