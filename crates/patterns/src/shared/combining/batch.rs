//! Lookups of many keys at once, which wait for memory together.

use record::{BATCH, Spans};

use super::{Probe, Table};

impl<V: Clone + Default> Table<V> {
    /// Gives `visit` each key's index and value. The table must have room for them.
    #[inline]
    pub fn look_up(&mut self, keys: Spans, mut visit: impl FnMut(usize, &mut V)) {
        let mut probes = [Probe::default(); BATCH];
        for (index, &probe) in self.probe_all(keys, &mut probes).iter().enumerate() {
            visit(index, self.value(probe, || keys.get(index)));
        }
    }

    /// The same, but only for the keys that the table has.
    #[inline]
    pub fn find_all<'t>(&'t self, keys: Spans, mut visit: impl FnMut(usize, &'t V)) {
        let mut probes = [Probe::default(); BATCH];
        // Sifted without a branch, since hits and misses come in no order that could be predicted.
        let (mut likely, mut count) = ([0u8; BATCH], 0);
        for (index, &probe) in self.probe_all(keys, &mut probes).iter().enumerate() {
            likely[count % BATCH] = index as u8;
            count += usize::from(self.may_have(probe));
        }
        for index in likely[..count].iter().map(|&index| usize::from(index) % BATCH) {
            if let Some(value) = self.get(probes[index], || keys.get(index)) {
                visit(index, value);
            }
        }
    }

    #[inline(never)]
    fn probe_all<'p>(
        &self,
        Spans { text, spans }: Spans,
        probes: &'p mut [Probe; BATCH],
    ) -> &'p [Probe] {
        for (probe, &[start, end]) in probes.iter_mut().zip(spans) {
            *probe = self.probe(&text[start as usize..], (end - start) as usize);
        }
        if !self.long_keys.is_empty() {
            probes[..spans.len()].iter().for_each(|&probe| self.prefetch_long_key(probe));
        }
        &probes[..spans.len()]
    }
}
