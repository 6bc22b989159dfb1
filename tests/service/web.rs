//! The JSON routes, gRPC-Web, and which origins may use them.

use prost::Message;
use serde_json::{Value, json};
use sudoku_service::proto::{solve_response::Event, *};

use crate::{calls::*, server::Server, wire};

const JSON: &str = "Content-Type: application/json";
const GRPC_WEB: &str = "Content-Type: application/grpc-web+proto";

fn post_json(server: &Server, headers: &[&str], body: Value) -> (u16, Vec<Value>) {
    let (code, _, body) = server.http("POST /v1/solve", headers, body.to_string().as_bytes());
    (code, serde_json::Deserializer::from_slice(&body).into_iter().map_while(Result::ok).collect())
}

fn easy() -> Value {
    json!({ "puzzle": { "text": EASY }, "checkUnique": true })
}

/// The last message of a gRPC-Web response, which must end with an OK status.
fn last_message<M: Message + Default>(mut body: &[u8]) -> M {
    let mut last = M::default();
    while body[0] == 0 {
        let (message, rest) =
            body[5..].split_at(u32::from_be_bytes(body[1..5].try_into().unwrap()) as usize);
        (last, body) = (M::decode(message).unwrap(), rest);
    }
    assert!(String::from_utf8_lossy(body).contains("grpc-status:0"));
    last
}

#[test]
fn the_route_streams_solve_as_json_lines() {
    let server = Server::start("");
    let (code, lines) = post_json(&server, &[JSON], easy());
    assert_eq!((code, &lines[0]["progress"]["totalCells"]), (200, &json!(81)));
    assert_eq!(lines.last().unwrap()["outcome"]["verdict"], "VERDICT_UNIQUE");

    let slow = json!({ "puzzle": { "cells": endless().cells }, "timeLimit": "0.1s" });
    assert_eq!(
        post_json(&server, &[JSON], slow).1.pop().unwrap()["outcome"]["verdict"],
        "VERDICT_TIMED_OUT"
    );
}

#[test]
fn a_unary_rpc_answers_with_one_document() {
    let body = json!({ "puzzle": { "text": EASY } }).to_string();
    let (code, head, body) =
        Server::start("").http("POST /v1/check-unique", &[JSON], body.as_bytes());
    assert!(code == 200 && head.contains("content-type: application/json"), "{head}");
    let document: Value = serde_json::from_slice(&body).unwrap();
    assert_eq!(document["outcome"]["verdict"], "VERDICT_UNIQUE");
}

#[test]
fn a_refusal_names_its_field_and_gives_an_example_that_works() {
    let server = Server::start("");
    for (body, field, cause) in [
        (json!({ "puzzle": { "text": &EASY[1..] } }), "puzzle.text", "80 cells"),
        (json!({ "puzzle": EASY }), "puzzle", "invalid type"),
        (json!({}), "puzzle", "set "),
        (json!({ "puzzle": { "cells": [[1, 2], [2, 1]] } }), "puzzle.cells", "invalid type"),
        (json!({ "puzzle": { "text": EASY, "boxShape": "3x3" } }), "puzzle.box_shape", "invalid"),
        (json!({ "puzzle": { "text": EASY }, "timeLimit": 5 }), "time_limit", "invalid type"),
        (json!({ "puzzle": { "text": EASY }, "timeLimit": "0s" }), "time_limit", "positive"),
        (json!({ "puzle": {} }), "body", "puzle"),
    ] {
        let (code, mut lines) = post_json(&server, &[JSON], body.clone());
        let error = lines[0]["error"].take();
        assert_eq!((code, &error["field"]), (400, &json!(field)), "{error}");
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");

        let mut mended = body;
        let path = field.replace("_s", "S").replace("_l", "L");
        let steps = path.split('.').filter(|&step| step != "body");
        *steps.fold(&mut mended, |value, step| &mut value[step]) = error["example"].clone();
        assert_eq!(post_json(&server, &[JSON], mended).0, 200, "{error}");
    }
}

#[test]
fn every_http_error_is_json_and_is_logged() {
    let server = Server::start("");
    let huge = json!({ "puzzle": { "text": ".".repeat(524_288) } }).to_string();
    for (request, header, body, expected, cause) in [
        ("POST /v1/solve", "Content-Type: text/plain", "{}", 415, "application/json"),
        ("POST /v1/solve", JSON, &*huge, 413, "512 KiB"),
        ("POST /v1/solve", JSON, "{", 400, "EOF"),
        ("POST /v1/solve", "Origin: https://stranger.example", "{}", 403, "--allow-origin"),
        ("GET /v1/solve", JSON, "", 405, "method"),
        ("POST /v1/solve-batch", JSON, "{}", 404, "/v1/solve"),
        ("POST /sudoku.v1.SudokuService/Solve", JSON, "{}", 400, "/v1/solve"),
    ] {
        let (code, _, body) = server.http(request, &[header], body.as_bytes());
        let error = &serde_json::from_slice::<Value>(&body).unwrap()["error"];
        assert!(code == expected && error["message"].as_str().unwrap().contains(cause), "{error}");
        assert!(error["code"].is_u64() && error["status"].is_string(), "{error}");
        let path = request.split(' ').next_back().unwrap();
        assert!(server.next_log("refused")["detail"].as_str().unwrap().contains(path));
    }
    assert_eq!(server.metric("refusals_total"), 7.0);
}

#[test]
fn grpc_web_serves_solve_and_check_unique() {
    let server = Server::start("");
    let call = |method: &str, body: Vec<u8>| {
        server.http(&format!("POST /sudoku.v1.SudokuService/{method}"), &[GRPC_WEB], &body).2
    };
    let checked: CheckUniqueResponse =
        last_message(&call("CheckUnique", wire::framed(&check_request(Grid::of_text(EASY)))));
    assert_eq!(checked.outcome.unwrap().verdict(), Verdict::Unique);
    let solved: SolveResponse =
        last_message(&call("Solve", wire::framed(&solve_request(empty_16x16()))));
    assert!(
        matches!(solved.event, Some(Event::Outcome(outcome)) if outcome.verdict() == Verdict::Multiple)
    );
}

#[test]
fn other_origins_are_refused_unless_a_flag_allows_them() {
    let server = Server::start("--allow-origin https://Friend.example:443");
    let (own, body) =
        (format!("Origin: {}", server.url()), wire::framed(&check_request(Grid::of_text(EASY))));
    for (headers, expected) in [
        (vec![&*own], 200),
        (vec!["Origin: https://friend.example"], 200),
        (vec!["Origin: https://stranger.example"], 403),
        (vec!["Origin: null"], 403),
        (vec!["Origin: http://rebound.example", "Host: rebound.example"], 403),
    ] {
        let with = |content_type| [&headers[..], &[content_type]].concat();
        assert_eq!(post_json(&server, &with(JSON), easy()).0, expected, "{headers:?}");
        assert_eq!(
            server.http("POST /sudoku.v1.SudokuService/CheckUnique", &with(GRPC_WEB), &body).0,
            expected
        );
    }
    let preflight = ["Origin: https://friend.example", "Access-Control-Request-Method: POST"];
    let (_, headers, _) = server.http("OPTIONS /sudoku.v1.SudokuService/Solve", &preflight, b"");
    assert!(headers.contains("access-control-allow-origin: https://friend.example"), "{headers}");
}

#[test]
fn a_flag_turns_the_page_and_its_route_off() {
    for (flags, expected) in [("", 200), ("--no-page", 404)] {
        let server = Server::start(flags);
        assert_eq!(
            [server.http("GET /", &[], b"").0, post_json(&server, &[JSON], easy()).0],
            [expected; 2]
        );
    }
}
