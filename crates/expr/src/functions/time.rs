//! The functions on times. They follow the clocks of `--zone`.

use jiff::civil::DateTime;
use record::time::{self, Moment, Zone};
use record::{Decimal, Rounding};

use super::clock::clock;
use super::entry::{Code, Function, any, constant_text, kernel, number, text, time};
use super::time_codes;
use crate::eval::{Call, Kernel, Outcome};
use crate::mistake::{Mistake, Place};
use crate::typing::{Builder, Operand, Type, seconds_of_time, time_at, time_of_seconds};
use crate::unit::{Length, Unit};

const DAY_NAMES: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "year",
        parameters: &[time("time")],
        result: Type::Number,
        code: Code::Plain(|call| part(call, DateTime::year)),
        help: "The year",
        example: ("year('2024-03-09 17:45:30')", "2024"),
    },
    Function {
        name: "quarter",
        parameters: &[time("time")],
        result: Type::Number,
        code: Code::Plain(|call| part(call, |clock| (clock.month() + 2) / 3)),
        help: "The quarter of the year, from 1 to 4",
        example: ("quarter('2024-03-09 17:45:30')", "1"),
    },
    Function {
        name: "month",
        parameters: &[time("time")],
        result: Type::Number,
        code: Code::Plain(|call| part(call, DateTime::month)),
        help: "The month, from 1 to 12",
        example: ("month('2024-03-09 17:45:30')", "3"),
    },
    Function {
        name: "week",
        parameters: &[time("time")],
        result: Type::Number,
        code: Code::Plain(|call| part(call, |clock| clock.iso_week_date().week())),
        help: "The week of the year as ISO 8601 counts it, from 1 to 53",
        example: ("week('2024-03-09 17:45:30')", "10"),
    },
    Function {
        name: "day",
        parameters: &[time("time")],
        result: Type::Number,
        code: Code::Plain(|call| part(call, DateTime::day)),
        help: "The day of the month",
        example: ("day('2024-03-09 17:45:30')", "9"),
    },
    Function {
        name: "isodow",
        parameters: &[time("time")],
        result: Type::Number,
        code: Code::Plain(|call| part(call, |clock| clock.weekday().to_monday_one_offset())),
        help: "The day of the week, from 1 for Monday to 7 for Sunday",
        example: ("isodow('2024-03-09 17:45:30')", "6"),
    },
    Function {
        name: "dayname",
        parameters: &[time("time")],
        result: Type::Text,
        code: Code::Plain(dayname),
        help: "The day of the week, in English",
        example: ("dayname('2024-03-09 17:45:30')", "Saturday"),
    },
    Function {
        name: "hour",
        parameters: &[time("time")],
        result: Type::Number,
        code: Code::Plain(|call| part(call, DateTime::hour)),
        help: "The hour, from 0 to 23",
        example: ("hour('2024-03-09 17:45:30')", "17"),
    },
    Function {
        name: "minute",
        parameters: &[time("time")],
        result: Type::Number,
        code: Code::Plain(|call| part(call, DateTime::minute)),
        help: "The minute",
        example: ("minute('2024-03-09 17:45:30')", "45"),
    },
    Function {
        name: "second",
        parameters: &[time("time")],
        result: Type::Number,
        code: Code::Plain(|call| part(call, DateTime::second)),
        help: "The second, without its fraction",
        example: ("second('2024-03-09 17:45:30')", "30"),
    },
    Function {
        name: "date_trunc",
        parameters: &[text("unit"), time("time")],
        result: Type::Time,
        code: Code::Built(|builder, place, mut given| {
            let unit = unit_of(&given[0])?;
            truncate(builder, place, given.remove(1), unit)
        }),
        help: "The start of the 'year', 'quarter', 'month', 'week', 'day', 'hour', 'minute' or 'second'",
        example: ("date_trunc('week', '2024-03-09 17:45:30')", "2024-03-04T00:00:00Z"),
    },
    Function {
        name: "date_diff",
        parameters: &[text("unit"), time("start"), time("end")],
        result: Type::Number,
        code: Code::Prepared(date_diff),
        help: "How many times a new unit begins from the start to the end. A week is any 7 days",
        example: ("date_diff('day', '2024-02-28 23:00', '2024-03-01 01:00')", "2"),
    },
    Function {
        name: "strftime",
        parameters: &[time("time"), text("format")],
        result: Type::Text,
        code: Code::Prepared(time_codes::strftime),
        help: "The time as text, with codes such as %Y, %m, %d, %H, %M, %S, %b and %a",
        example: ("strftime('2024-03-09 17:45:30', '%a %-d %b')", "Sat 9 Mar"),
    },
    Function {
        name: "strptime",
        parameters: &[text("text"), text("format")],
        result: Type::Time,
        code: Code::Prepared(time_codes::strptime),
        help: "The time that a text spells, with the codes of strftime",
        example: ("strptime('9.3.2024', '%d.%m.%Y')", "2024-03-09T00:00:00Z"),
    },
    Function {
        name: "epoch",
        parameters: &[time("time")],
        result: Type::Number,
        code: Code::Plain(seconds_of_time),
        help: "The seconds since 1970, with any fraction",
        example: ("epoch('2024-03-09 17:45:30.25')", "1710006330.25"),
    },
    Function {
        name: "epoch_ms",
        parameters: &[any("milliseconds")],
        result: Type::Time,
        code: Code::Built(epoch_ms),
        help: "The time so many milliseconds after 1970. Of a time such as x::time, the reverse",
        example: ("epoch_ms(1710006330250)", "2024-03-09T17:45:30.25Z"),
    },
    Function {
        name: "to_timestamp",
        parameters: &[number("seconds")],
        result: Type::Time,
        code: Code::Plain(time_of_seconds),
        help: "The time so many seconds after 1970",
        example: ("to_timestamp(1710006330)", "2024-03-09T17:45:30Z"),
    },
];

#[inline(always)]
fn part<T: Into<i64>>(call: Call, part_of: impl Fn(DateTime) -> T) -> Outcome {
    let zone = call.zone;
    call.counts(|a| part_of(clock(a.time(0), zone)).into())
}

fn dayname(call: Call) -> Outcome {
    let zone = call.zone;
    call.texts(|a, into| {
        let index = clock(a.time(0), zone).weekday().to_monday_zero_offset();
        into.extend_from_slice(DAY_NAMES[index as usize].as_bytes());
        Ok(())
    })
}

fn unit_of(argument: &Operand) -> Result<Unit, Mistake> {
    Unit::from_name(constant_text(argument, "the unit")?).ok_or_else(|| {
        Mistake::new(&argument.place, format!("the unit must be {}", Unit::EXPECTED))
    })
}

/// Moves a time to the start of the unit that holds it.
pub fn truncate(
    builder: &mut Builder,
    place: &Place,
    time: Operand,
    unit: Unit,
) -> Result<Operand, Mistake> {
    builder.call(place, vec![time], Type::Time, move |call| {
        let zone = call.zone;
        call.times(|a| Ok(Some(start_of(unit, a.time(0), zone))))
    })
}

#[inline]
fn start_of(unit: Unit, moment: Moment, zone: Option<Zone>) -> Moment {
    let second = time::whole_second(moment);
    match (unit.bucket(), unit.length()) {
        (None, Length::Nanoseconds(length)) => {
            moment - Moment::from_nanos(i64::from(moment.subsec_nanos()).rem_euclid(length))
        }
        (bucket, _) => {
            Moment::from_secs(bucket.map_or(second, |bucket| bucket.start(second, zone)))
        }
    }
}

fn date_diff(given: &[Operand]) -> Result<Kernel, Mistake> {
    let unit = unit_of(&given[0])?;
    kernel(move |call| {
        let zone = call.zone;
        call.counts(|a| {
            let times = [a.time(1), a.time(2)];
            match unit.length() {
                Length::Nanoseconds(length) => {
                    let [start, end] = times.map(|moment| start_of(unit, moment, zone));
                    ((end - start).as_nanos() / i128::from(length)) as i64
                }
                Length::Days(days) => {
                    let [start, end] = times.map(|moment| clock(moment, zone).date());
                    end.duration_since(start).as_hours() / 24 / days
                }
                Length::Months(months) => {
                    let month_of = |clock: DateTime| {
                        12 * i64::from(clock.year()) + i64::from(clock.month()) - 1
                    };
                    let [start, end] =
                        times.map(|moment| month_of(clock(moment, zone)).div_euclid(months));
                    end - start
                }
            }
        })
    })
}

fn epoch_ms(
    builder: &mut Builder,
    place: &Place,
    mut given: Vec<Operand>,
) -> Result<Operand, Mistake> {
    if given[0].typed == Type::Time {
        return builder.call(place, given, Type::Number, |call| {
            call.numbers(|a| {
                let milliseconds = &time::to_seconds(a.time(0)) * &Decimal::new(1000, 0);
                Ok(Some(milliseconds.round(0, Rounding::HalfAwayFromZero)))
            })
        });
    }
    let milliseconds = builder.convert(given.remove(0), Type::Number)?;
    builder.call(place, vec![milliseconds], Type::Time, |call| {
        call.times(|a| time_at(a, &Decimal::new(1, 3)))
    })
}
