//! The page at `/`.

use axum::{Router, http::header, routing::get};

const FILES: [(&str, &str, &str); 6] = [
    ("/", "text/html; charset=utf-8", include_str!("index.html")),
    ("/page.css", "text/css", include_str!("page.css")),
    ("/page.js", "text/javascript", include_str!("page.js")),
    ("/samples/9x9", "text/plain", include_str!("../../examples/9x9.txt")),
    ("/samples/16x16", "text/plain", include_str!("../../examples/16x16.txt")),
    ("/samples/25x25", "text/plain", include_str!("../../examples/25x25.txt")),
];
const POLICY: &str =
    "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'";

pub fn add_to(mut router: Router) -> Router {
    for (path, content_type, content) in FILES {
        let headers = [
            (header::CONTENT_TYPE, content_type),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        router = router.route(path, get(async move || (headers.clone(), content)));
    }
    router
}
