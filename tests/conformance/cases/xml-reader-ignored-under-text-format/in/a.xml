x<page>a</page>
y
