//! Times on the clocks of a zone, and the sum of a time and an interval.

use jiff::civil::DateTime;
use jiff::{SignedDuration, Span};
use record::Decimal;
use record::time::{self, EPOCH, Moment, Zone};

use crate::eval::{Arguments, Problem};
use crate::mistake::{Mistake, Place};
use crate::typing::{Builder, Operand, Type};
use crate::unit::{Length, Unit};

/// The seconds by which a zone's clocks are ahead at this moment. With no zone, that is UTC.
#[inline]
pub fn offset(moment: Moment, zone: Option<Zone>) -> i32 {
    zone.map_or(0, |zone| zone.offset_at(time::whole_second(moment)))
}

/// What a zone's clocks show.
#[inline]
pub fn clock(moment: Moment, zone: Option<Zone>) -> DateTime {
    EPOCH.saturating_add(moment + SignedDuration::from_secs(offset(moment, zone).into()))
}

/// A time that is later by `count` of a unit.
pub fn shift(
    builder: &mut Builder,
    place: &Place,
    time: Operand,
    count: Operand,
    unit: Unit,
) -> Result<Operand, Mistake> {
    let operands = vec![builder.convert(time, Type::Time)?, builder.convert(count, Type::Number)?];
    builder.call(place, operands, Type::Time, move |call| {
        let zone = call.zone;
        call.times(|a| shifted(a, unit, zone)?.map(Some).ok_or_else(Problem::outside_calendar))
    })
}

/// Days and months follow the clocks, so a day later is the same time of day. A month after
/// 31 January is the last day of February. `None` is a time beyond the calendar.
fn shifted(a: Arguments, unit: Unit, zone: Option<Zone>) -> Result<Option<Moment>, Problem> {
    let span = match unit.length() {
        Length::Nanoseconds(nanoseconds) => {
            let seconds = a.number(1) * &Decimal::new(nanoseconds, time::NANOSECOND_SCALE);
            return Ok(time::from_seconds(&(&time::to_seconds(a.time(0)) + &seconds)));
        }
        Length::Days(days) => Span::new().try_days(a.whole(1)? * days),
        Length::Months(months) => Span::new().try_months(a.whole(1)? * months),
    };
    let later = span.and_then(|span| clock(a.time(0), zone).checked_add(span));
    Ok(later.ok().and_then(|later| time::from_local_clock(later, zone)))
}
