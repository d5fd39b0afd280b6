// The filter by game. It is a style rule, so it outlasts a served page's updates.
const gameRule = document.head.appendChild(html("style"));
let otherGames = null;
const isOfAnotherGame = (element) => otherGames && element.closest(otherGames);
function showGame(game) {
  otherGames = game && `#charts [data-games]:not([data-games~="${Number(game)}"])`;
  gameRule.textContent = game && `${otherGames} { display: none !important; }`;
  if (byId("game")) byId("game").value = game;
  if (game) for (const more of document.querySelectorAll("figure > details")) more.open = true;
}
addEventListener("input", ({ target }) => target.id === "game" && showGame(target.value));
