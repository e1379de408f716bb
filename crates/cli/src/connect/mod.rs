//! `motes shell --connect`: each line goes to all games at once.

mod game;

pub(crate) use game::parse_url;

use crate::display::Display;
use crate::target::Target;
use crate::terminal::{self, Outcome, Stop, all_clear};
use game::{Game, Reached, Reply};
use motes::shell::Completions;
use motes_syntax::command;
use std::thread;

pub(crate) struct Games {
    games: Vec<Game>,
    /// Results are labelled if several games were named, however many answer.
    is_labelled: bool,
    /// At a prompt, a game that is down is tried again with each line. Otherwise it is left out
    /// from then on, since the later lines may count on the one that it missed.
    is_prompted: bool,
    missing: Vec<String>,
    has_quit: bool,
}

impl Games {
    /// Fails unless at least one answers.
    pub(crate) fn connect(
        urls: &[String],
        token: Option<&str>,
        is_prompted: bool,
    ) -> Outcome<Self> {
        let games = urls.iter().map(|url| Game::new(url, token)).collect();
        let is_labelled = urls.len() > 1;
        let mut all =
            Self { games, is_labelled, is_prompted, missing: Vec::new(), has_quit: false };
        let opened = all.ask_each(Game::open);
        all.report_down(&opened).map(|()| all)
    }

    fn ask_each<T: Send>(&mut self, ask: impl Fn(&mut Game) -> T + Sync) -> Vec<T> {
        thread::scope(|threads| {
            let asked: Vec<_> = self.games.iter_mut().map(|g| threads.spawn(|| ask(g))).collect();
            let answers = asked.into_iter().map(|thread| thread.join());
            answers.map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
        })
    }

    /// It is a failure only if none has answered.
    fn report_down<T>(&mut self, answers: &[Reached<T>]) -> Outcome {
        let down = self.games.iter().zip(answers).filter_map(|(game, answer)| {
            Some((game.url.clone(), format!("{}: {}", game.url, answer.as_ref().err()?)))
        });
        let (urls, messages): (Vec<_>, Vec<_>) = down.unzip();
        if messages.len() == answers.len() {
            return Err(Stop::Failure(messages));
        }
        messages.iter().for_each(|message| terminal::print_error(message));
        if !self.is_prompted {
            self.games.retain(|game| !urls.contains(&game.url));
            self.missing.extend(urls);
        }
        Ok(())
    }

    /// Returns the messages of what failed.
    fn show(&self, game: &Game, reply: &Reply, display: &Display) -> Outcome<Vec<String>> {
        let label = Some(game.url.as_str()).filter(|_| self.is_labelled);
        let labelled = |text: &str| label.map_or(text.to_owned(), |url| format!("{url}: {text}"));
        if reply.is_reopened {
            terminal::print_note(&labelled("the session was gone; a new one began at the root"));
        }
        let mut errors = Vec::new();
        for entry in &reply.results {
            let Some(type_path) = &entry.r#type else { continue };
            let json = entry.result.as_ref().map_or("null", |json| json.get());
            display.result(label, type_path, json)?;
            if entry.more {
                terminal::print_note(&labelled("the game sent only the start of this result"));
            }
            match Display::resource_name(type_path, json).map(|name| game.download(&name)) {
                Some(Ok((kind, bytes))) => display.keep_resource(label, &kind, &bytes)?,
                Some(Err(error)) => errors.push(labelled(&error)),
                None => {}
            }
        }
        errors.extend(reply.errors.iter().map(|error| labelled(error)));
        Ok(errors)
    }
}

impl Target for Games {
    fn run(&mut self, line: &str, display: &Display) -> Outcome {
        let is_quit =
            |it: &command::Command<'_>| it.words.as_ref().is_ok_and(|w| w[0].text == "quit");
        let (quits, is_prompted) = (command::split(line).iter().any(is_quit), self.is_prompted);
        let replies = self.ask_each(|game| {
            game.run(line).inspect(|_| _ = (is_prompted && !quits).then(|| game.refresh_scope()))
        });
        let mut errors = Vec::new();
        for (game, reply) in self.games.iter().zip(&replies) {
            if let Ok(reply) = reply {
                errors.extend(self.show(game, reply, display)?);
            }
        }
        self.report_down(&replies)?;
        self.has_quit = quits && errors.is_empty();
        all_clear(errors)
    }

    fn scope(&self) -> String {
        self.games.iter().find_map(|game| game.scope.clone()).unwrap_or_default()
    }

    fn complete(&mut self, typed: &str) -> Completions {
        let mut live = self.games.iter().filter(|game| game.scope.is_some());
        live.find_map(|game| game.complete(typed).ok()).unwrap_or_default()
    }

    fn has_quit(&self) -> bool {
        self.has_quit
    }

    fn verdict(&self) -> Outcome {
        all_clear(self.missing.iter().map(|url| format!("{url} missed some lines")).collect())
    }
}
