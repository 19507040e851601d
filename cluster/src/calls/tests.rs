//! The time-outs of calls, on a paused clock and over connections in memory.

use http_body_util::BodyExt;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex};

use super::*;

const OBJECT: &str = "/api/v1/namespaces/a";
const PAGE: &str = "/api/v1/namespaces?limit=500";
const WATCH: &str = "/api/v1/namespaces?watch=true&limit=500";

const HEAD: &str = "HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n";
const AN_HOUR: u64 = 3600;

/// The pieces of a reply, each with the seconds of silence before it.
type Reply = &'static [(u64, &'static str)];

/// Calls to a server that gives the first reply on its first connection, and so on. It repeats the last.
fn calls_to(replies: Vec<Reply>) -> Calls {
    let last = *replies.last().unwrap();
    let replies = Arc::new(Mutex::new(replies.into_iter()));
    let connector = net::connector(move |_| {
        let (near, far) = duplex(1024);
        tokio::spawn(answer(far, replies.lock().unwrap().next().unwrap_or(last)));
        async { Ok(Box::new(TokioIo::new(near)) as net::Stream) }
    });
    Calls::new(connector, None)
}

async fn answer(stream: DuplexStream, reply: Reply) -> std::io::Result<()> {
    let mut lines = BufReader::new(stream).lines();
    while lines.next_line().await?.is_some_and(|line| !line.is_empty()) {}
    for (seconds, piece) in reply {
        sleep(Duration::from_secs(*seconds)).await;
        lines.get_mut().write_all(piece.as_bytes()).await?;
    }
    Ok(())
}

/// Makes a call. Gives its body or its error, and the whole seconds that it took.
async fn call(calls: &Calls, method: Method, path: &str) -> (String, u64) {
    let request = Request::builder().method(method).uri(format!("http://api.test{path}"));
    let started = Instant::now();
    let body = async { calls.send(request.body(Body::empty())?).await?.into_body().collect().await };
    let text = match body.await {
        Ok(body) => String::from_utf8(body.to_bytes().into()).unwrap(),
        Err(error) => error.to_string(),
    };
    (text, started.elapsed().as_secs())
}

#[tokio::test(start_paused = true)]
async fn silence_ends_in_an_error_but_slowness_does_not() {
    let cases: [(_, Reply, _, _); 7] = [
        (OBJECT, &[(AN_HOUR, HEAD)], "the API server did not answer within 30.0s", 30),
        (PAGE, &[(AN_HOUR, HEAD)], "the API server did not answer within 65.0s", 65),
        (WATCH, &[(AN_HOUR, HEAD)], "the API server did not answer within 30.0s", 30),
        (PAGE, &[(0, HEAD), (0, "{"), (AN_HOUR, "}")], "the API server's reply stalled for 30.0s", 30),
        (PAGE, &[(60, HEAD), (0, "{}")], "{}", 60),
        (PAGE, &[(0, HEAD), (29, "{"), (29, "}")], "{}", 58),
        (WATCH, &[(0, HEAD), (0, "{"), (AN_HOUR, "}")], "{}", AN_HOUR),
    ];
    for (path, reply, text, seconds) in cases {
        let outcome = call(&calls_to(vec![reply]), Method::GET, path).await;
        assert_eq!(outcome, (text.to_owned(), seconds), "{path}: {reply:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_read_that_meets_silence_is_sent_again_but_a_write_is_not() {
    let dead_then_well = || calls_to(vec![&[(AN_HOUR, HEAD)], &[(0, HEAD), (0, "{}")]]);
    assert_eq!(call(&dead_then_well(), Method::GET, OBJECT).await, ("{}".to_owned(), 1));
    assert_eq!(
        call(&dead_then_well(), Method::DELETE, OBJECT).await,
        ("the API server did not answer within 30.0s".to_owned(), 30)
    );
}
