//! What both notations are read into: fixed text, and variables under nginx's names.

pub enum Piece {
    Text(String),
    Variable(Variable),
}

pub struct Variable {
    /// A name that starts with `_` gives no column.
    pub name: String,
    pub form: Form,
}

/// What a server may write for a variable. It tells where a value ends if no quotes do.
#[derive(Clone, PartialEq)]
pub enum Form {
    /// A variable of the user's own, of which nothing is known.
    Unknown,
    Status,
    /// A size, a duration or a port.
    Number,
    /// A number for each upstream server that was tried, as in `502, 504 : 200`.
    Numbers,
    /// A name such as `GET` or `https`.
    Word,
    /// A host name or an IP address, which has colons if it is IPv6.
    Address,
    /// A list such as `10.0.0.1:80, 10.0.0.2:80`.
    Addresses,
    /// Any text without spaces.
    Url,
    Text,
    /// A line such as `GET / HTTP/1.1`.
    Request,
    /// A time in this format for `strftime`.
    Time(String),
}

/// The time of the common log format.
pub const LOCAL_TIME: &str = "%d/%b/%Y:%T %z";
pub const ISO_TIME: &str = "%FT%T%:z";

impl Variable {
    pub fn named(name: &str) -> Variable {
        Variable { name: name.to_owned(), form: Form::of(name) }
    }

    pub fn is_ignored(&self) -> bool {
        self.name.starts_with('_')
    }
}

impl Form {
    /// Whether it is a time in one of the two spellings that no setting changes.
    pub fn is_standard_time(&self) -> bool {
        matches!(self, Form::Time(format) if format == LOCAL_TIME || format == ISO_TIME)
    }

    fn of(name: &str) -> Form {
        let starts_with_any = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        match name {
            "status" | "original_status" => Form::Status,
            "body_bytes_sent" | "bytes_sent" | "bytes_received" | "bytes_transferred" => {
                Form::Number
            }
            "request_length" | "content_length" | "msec" | "first_byte_time" => Form::Number,
            "request_time" | "request_time_ms" | "request_time_us" => Form::Number,
            "remote_port" | "server_port" | "pid" | "connection_requests" => Form::Number,
            "upstream_status" | "upstream_response_length" => Form::Numbers,
            "upstream_bytes_received" | "upstream_bytes_sent" => Form::Numbers,
            "upstream_connect_time" | "upstream_header_time" | "upstream_response_time" => {
                Form::Numbers
            }
            "upstream_queue_time" | "upstream_first_byte_time" | "upstream_session_time" => {
                Form::Numbers
            }
            "request_method" | "server_protocol" | "scheme" | "request_id" => Form::Word,
            "ssl_protocol" | "ssl_cipher" | "upstream_cache_status" => Form::Word,
            "remote_addr" | "realip_remote_addr" | "server_addr" | "http_x_real_ip" => {
                Form::Address
            }
            "server_name" | "host" | "http_host" => Form::Address,
            "upstream_addr" => Form::Addresses,
            _ if name.ends_with("_forwarded_for") && !name.starts_with('_') => Form::Addresses,
            "request_uri" | "query_string" | "args" | "http_referer" => Form::Url,
            "remote_user" | "uri" | "request_filename" | "request_body" | "content_type" => {
                Form::Text
            }
            _ if starts_with_any(&["http_", "sent_http_", "upstream_http_", "cookie_"]) => {
                Form::Text
            }
            "request" => Form::Request,
            "time_local" => Form::Time(LOCAL_TIME.to_owned()),
            "time_iso8601" => Form::Time(ISO_TIME.to_owned()),
            _ => Form::Unknown,
        }
    }
}
