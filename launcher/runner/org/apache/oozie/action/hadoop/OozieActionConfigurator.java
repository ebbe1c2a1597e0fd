package org.apache.oozie.action.hadoop;

/**
 * Lets a config-class load without Oozie's jars. Its one method, configure(JobConf),
 * is called by name, so that building this needs no Hadoop.
 */
public interface OozieActionConfigurator {}
