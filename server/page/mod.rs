//! The page at `/`.

use axum::{Router, http::header, routing::get};

/// The files of this folder, each at its own path.
macro_rules! files {
    ($content_type:literal: $($path:literal),+) => {
        &[$((concat!("/", $path), $content_type, include_str!($path))),+]
    };
}

/// A path, a content type and the content.
type File = (&'static str, &'static str, &'static str);

const FILES: [&[File]; 3] = [
    &[
        ("/", "text/html; charset=utf-8", include_str!("index.html")),
        ("/samples/9x9", "text/plain", include_str!("../../examples/9x9.txt")),
        ("/samples/16x16", "text/plain", include_str!("../../examples/16x16.txt")),
        ("/samples/25x25", "text/plain", include_str!("../../examples/25x25.txt")),
    ],
    files!("text/css": "board.css", "page.css"),
    files!("text/javascript":
        "script/board.js", "script/desk.js", "script/hints.js", "script/history.js",
        "script/main.js", "script/making.js", "script/rating.js", "script/reading.js",
        "script/repairing.js", "script/service.js", "script/sharing.js", "script/sheet.js",
        "script/solving.js", "script/status.js", "script/typing.js", "script/words.js"
    ),
];
const POLICY: &str =
    "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'";

pub fn add_to(mut router: Router) -> Router {
    for (path, content_type, content) in FILES.concat() {
        let headers = [
            (header::CONTENT_TYPE, content_type),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        router = router.route(path, get(async move || (headers.clone(), content)));
    }
    router
}
