<page>c
1</page><page>a	2</page>
<page>b</page><page>a</page>