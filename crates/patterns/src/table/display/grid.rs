//! `--to table` and `--to bars`: aligned columns, cut to the width of a terminal if there is one.
//!
//! The first rows set the widths. If a later cell is wider, its column grows from there on.

use std::io::{self, IsTerminal};

use anyhow::Result;
use protocol::Output;
use terminal_size::{Width, terminal_size_of};

use super::bars::Bars;
use super::cells::{Alignment, Extent, Line, Numbers, Table};
use super::text;
use super::widths::{self, Demand, GAP};
use crate::table::rows::Folder;

/// What is assumed of a terminal that does not tell its width.
const USUAL_WIDTH: usize = 80;

/// With no terminal nothing is cut, but one long cell must not pad all other rows.
const MAX_PADDED_WIDTH: usize = 200;

/// The longest bar. On a terminal it also takes at most a third of the width.
const MAX_BAR_WIDTH: usize = 40;

/// A text that wraps takes up to so many lines, and is cut in the last.
const MAX_WRAPPED_LINES: usize = 6;
/// A longer number wraps too, if a column would otherwise be left out.
const MAX_UNWRAPPED_DIGITS: usize = 10;

pub struct Style {
    pub has_bars: bool,
    /// Whether a text that is too long for its column goes on in the lines below.
    pub wraps: bool,
}

pub fn print(folder: &Folder, Style { has_bars, wraps }: Style, output: &mut Output) -> Result<()> {
    let screen = io::stdout().is_terminal().then(|| {
        terminal_size_of(io::stdout()).map_or(USUAL_WIDTH, |(Width(width), _)| width.into())
    });
    let mut table = Table::new(folder, if screen.is_some() { Extent::Start } else { Extent::All })?;
    let bar_width = screen.map_or(MAX_BAR_WIDTH, |width| MAX_BAR_WIDTH.min(width / 3));
    let bars = has_bars.then(|| Bars::new(&mut table, bar_width)).transpose()?;
    let mut grid = Grid { screen, bars, wraps, ..Grid::default() };

    let names = table.names.clone();
    let names: Vec<&[u8]> = names.iter().map(Vec::as_slice).collect();
    table.each_line(Extent::Start, |line, numbers| {
        if let Line::Cells(cells) = line {
            grid.alignment.add(cells, numbers);
            grid.measure(cells, true);
        }
        Ok(())
    })?;
    grid.measure(&names, false);
    grid.settle_widths();

    if !names.is_empty() {
        grid.print_header(&names, output)?;
    }
    table.each_line(Extent::All, |line, numbers| grid.print_line(line, numbers, output))?;
    grid.print_notes(table.may_lack_keys, output)
}

#[derive(Default)]
struct Grid {
    /// The width of the terminal, if stdout is one.
    screen: Option<usize>,
    bars: Option<Bars>,
    wraps: bool,
    alignment: Alignment,
    demands: Vec<Demand>,
    /// The places of the columns that are shown, and their widths.
    places: Vec<usize>,
    widths: Vec<usize>,
    /// The line that is being built, and its current cell.
    line: String,
    cell: String,
}

impl Grid {
    /// Returns whether any column has grown. `are_values` is false for the names.
    fn measure(&mut self, cells: &[&[u8]], are_values: bool) -> bool {
        let mut has_grown = cells.len() > self.demands.len();
        self.demands.resize(self.demands.len().max(cells.len()), Demand::default());
        for (place, (cell, demand)) in cells.iter().zip(&mut self.demands).enumerate() {
            text::show(cell, &mut self.cell);
            let width = text::width(&self.cell).min(self.screen.unwrap_or(MAX_PADDED_WIDTH));
            let firm = if are_values && self.alignment.is_right(place) { width } else { 0 };
            let mut least = firm.min(text::short_number_width(&self.cell));
            if self.wraps {
                least = least.min(MAX_UNWRAPPED_DIGITS);
            }
            let own = Demand { whole: width, firm, least };
            has_grown |= demand.grow_to(own);
        }
        has_grown
    }

    fn settle_widths(&mut self) {
        for (place, demand) in self.demands.iter_mut().enumerate() {
            if !self.alignment.is_right(place) {
                *demand = Demand { whole: demand.whole, ..Demand::default() };
            }
        }
        let for_bars = self.bars.as_ref().map_or(0, |bars| GAP + bars.width);
        let Some(screen) = self.screen else {
            self.places = (0..self.demands.len()).collect();
            self.widths = self.demands.iter().map(|demand| demand.whole).collect();
            return;
        };
        // The columns stand here by their claim to room. A bar means nothing without its number.
        let mut places: Vec<usize> = (0..self.demands.len()).collect();
        let favoured = usize::from(self.bars.is_some()).min(places.len());
        places.rotate_right(favoured);
        let demands: Vec<_> = places.iter().map(|&place| self.demands[place]).collect();
        // A column that has been shown stays, even if a later number then makes the line too long.
        let room = screen.saturating_sub(for_bars).max(1);
        self.widths = widths::share(&demands, room, self.widths.len());
        places.truncate(self.widths.len());
        places.rotate_left(favoured);
        self.widths.rotate_left(favoured);
        self.places = places;
    }

    fn print_header(&mut self, names: &[&[u8]], output: &mut Output) -> Result<()> {
        self.lay_out(names, 0, true);
        output.line(self.line.trim_end_matches(' ').as_bytes())?;
        let rules: Vec<String> = self.widths.iter().map(|&width| "─".repeat(width)).collect();
        Ok(output.line(rules.join(&" ".repeat(GAP)).as_bytes())?)
    }

    fn print_line(&mut self, line: Line, numbers: &mut Numbers, output: &mut Output) -> Result<()> {
        let cells = match line {
            Line::Cells(cells) => cells,
            Line::Other(line) => return self.print_text(line, output),
        };
        if self.measure(cells, true) {
            self.settle_widths();
        }
        for index in 0.. {
            let is_last = !self.wraps || index + 1 == MAX_WRAPPED_LINES;
            let goes_on = self.lay_out(cells, index, is_last);
            if index == 0
                && let Some(bars) = &mut self.bars
            {
                bars.push(cells, numbers, &mut self.line)?;
            }
            output.line(self.line.trim_end_matches(' ').as_bytes())?;
            if !goes_on {
                break;
            }
        }
        Ok(())
    }

    /// Builds a row's line with this index, with a gap after each cell. Returns whether some text goes
    /// on in the next line. A number is cut instead if that leaves its whole part, and so is anything in
    /// the last line.
    fn lay_out(&mut self, cells: &[&[u8]], index: usize, is_last: bool) -> bool {
        self.line.clear();
        let mut goes_on = false;
        for (&place, &width) in self.places.iter().zip(&self.widths) {
            text::show(cells.get(place).copied().unwrap_or_default(), &mut self.cell);
            let room = if self.screen.is_some() { width } else { usize::MAX };
            let is_right = self.alignment.is_right(place);
            let is_number = is_right && text::short_number_width(&self.cell) <= room;
            for _ in 0..index {
                let shown =
                    if is_number { self.cell.len() } else { text::fitting_len(&self.cell, room) };
                self.cell.drain(..shown);
            }
            if !is_last && !is_number {
                let shown = text::fitting_len(&self.cell, room);
                goes_on |= shown < self.cell.len();
                self.cell.truncate(shown);
            }

            let padding = width.saturating_sub(text::cut(&mut self.cell, room));
            let before = if is_right { padding } else { 0 };
            self.line.extend(std::iter::repeat_n(' ', before));
            self.line += &self.cell;
            self.line.extend(std::iter::repeat_n(' ', padding - before + GAP));
        }
        goes_on
    }

    /// Prints a line that spans all columns.
    fn print_text(&mut self, line: &[u8], output: &mut Output) -> Result<()> {
        text::show(line, &mut self.cell);
        text::cut(&mut self.cell, self.screen.unwrap_or(usize::MAX));
        Ok(output.line(self.cell.as_bytes())?)
    }

    fn print_notes(&mut self, may_lack_keys: bool, output: &mut Output) -> Result<()> {
        let hidden = self.demands.len() - self.widths.len();
        if hidden > 0 {
            let columns = if hidden == 1 { "column" } else { "columns" };
            self.print_text(
                format!("({hidden} more {columns}; --to tsv prints all)").as_bytes(),
                output,
            )?;
        }
        if may_lack_keys {
            self.print_text(b"(only the keys of the first rows; --to tsv prints all)", output)?;
        }
        Ok(())
    }
}
