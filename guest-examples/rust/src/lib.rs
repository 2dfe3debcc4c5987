//! A number quiz with stored scores, a daily streak and two languages.

use serde::{Deserialize, Serialize};
use skill_sandbox_guest::dynamodb::Persistence;
use skill_sandbox_guest::{Request, Response, Result, Value, clock, json, translate};

const SCORES: Persistence = Persistence { table: "Scores" };
const ROUNDS: u32 = 3;
const DAY_MILLISECONDS: i64 = 24 * 3600 * 1000;

/// What is kept between sessions.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Player {
    best: u32,
    played: u32,
    streak: u32,
    /// Days since 1970, on the device's calendar.
    last_day: i64,
}

/// What is kept between turns.
#[derive(Serialize, Deserialize)]
struct Game {
    hard: bool,
    round: u32,
    score: u32,
    a: u32,
    b: u32,
    answer: u32,
}

skill_sandbox_guest::skill!(handle);

fn handle(request: &Request) -> Result<Response> {
    let t = |key: &str| translate(request.locale(), key, &Value::Null);
    match (request.name(), request.attributes::<Game>()?) {
        ("LaunchRequest", _) => welcome(request),
        ("StartIntent", _) | ("AMAZON.YesIntent", None) => {
            let hard = request.slot("level").and_then(|level| level.canonical()) == Some("hard");
            ask(request, &t("START"), &new_round(hard, 1, 0)?)
        }
        ("AnswerIntent", Some(game)) => answer(request, &game),
        ("AMAZON.StopIntent" | "AMAZON.CancelIntent", _) | ("AMAZON.NoIntent", None) => {
            Ok(Response::tell(t("GOODBYE")))
        }
        _ if request.body.intent.is_none() => Ok(Response::default()),
        (_, Some(game)) => ask(request, &t("HELP"), &game),
        (_, None) => Ok(Response::ask(format!("{} {}", t("HELP"), t("READY")), t("READY"))),
    }
}

fn welcome(request: &Request) -> Result<Response> {
    let t = |key: &str, count: u32| translate(request.locale(), key, &json!({ "count": count }));
    let stored: Option<Player> = SCORES.load(request.user_id())?;
    let mut speech = stored.as_ref().map_or_else(|| t("WELCOME", 0), |player| t("WELCOME_BACK", player.best));
    let mut player = stored.unwrap_or_default();
    let today = (i64::try_from(clock::now())? + i64::from(clock::utc_offset()) * 1000) / DAY_MILLISECONDS;
    if player.last_day != today {
        player.streak = if player.last_day == today - 1 { player.streak + 1 } else { 1 };
        player.last_day = today;
        SCORES.save(request.user_id(), &player)?;
    }
    if player.streak > 1 {
        speech = format!("{speech} {}", t("STREAK", player.streak));
    }
    let ready = t("READY", 0);
    Ok(Response::ask(format!("{speech} {ready}"), ready))
}

fn answer(request: &Request, game: &Game) -> Result<Response> {
    let t = |key: &str, options: Value| translate(request.locale(), key, &options);
    let Some(guess) = request.slot("n").and_then(|n| n.value.as_deref()?.parse::<u32>().ok()) else {
        return ask(request, &t("NOT_A_NUMBER", Value::Null), game);
    };
    let score = game.score + u32::from(guess == game.answer);
    let verdict = match guess == game.answer {
        true => t("RIGHT", json!({ "count": score })),
        false => t("WRONG", json!({ "answer": game.answer })),
    };
    println!("round {}: score is now {score}", game.round);
    if game.round < ROUNDS {
        return ask(request, &verdict, &new_round(game.hard, game.round + 1, score)?);
    }
    let mut player: Player = SCORES.load(request.user_id())?.unwrap_or_default();
    player.best = player.best.max(score);
    player.played += 1;
    SCORES.save(request.user_id(), &player)?;
    let result = t("RESULT", json!({ "count": score }));
    Ok(Response::tell(format!("{verdict} {result}")).simple_card(&t("TITLE", Value::Null), &result))
}

fn new_round(hard: bool, round: u32, score: u32) -> Result<Game> {
    let term =
        || getrandom::u32().map(|random| 1 + random % 9 + if hard { 10 } else { 0 }).map_err(|error| error.to_string());
    let (a, b) = (term()?, term()?);
    Ok(Game { hard, round, score, a, b, answer: a + b })
}

fn ask(request: &Request, lead: &str, game: &Game) -> Result<Response> {
    let question = translate(request.locale(), "QUESTION", &json!({ "a": game.a, "b": game.b }));
    Ok(Response::ask(format!("{lead} {question}"), question).attributes(game)?)
}
