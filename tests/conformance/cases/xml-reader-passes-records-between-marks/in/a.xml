<?xml version="1.0"?>
<wiki>
  <page>
    <title>A</title>
  </page><page>b	c</page> <page id="3">x</page>
<<page>missed</page>
<page>near</</page>end</page>
<page>never ended
